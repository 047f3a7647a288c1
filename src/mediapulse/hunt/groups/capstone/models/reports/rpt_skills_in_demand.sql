with skills as (

    select * from {{ ref('stats_by_skill') }}

)

select
    skill,
    open_jobs,
    round(100 * share_of_jobs, 1) as percent_of_jobs
from skills
where skill is not null
