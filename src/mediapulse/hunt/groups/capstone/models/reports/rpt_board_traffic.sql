with funnels as (

    select * from {{ ref('job_funnels') }}

)

select
    split_part(job_id, '-', 1) as board,
    sum(views) as views,
    sum(applications) as applications
from funnels
group by board
