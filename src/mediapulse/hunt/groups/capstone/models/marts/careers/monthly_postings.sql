with jobs as (

    select * from {{ ref('jobs') }}

)

select
    date_trunc('month', posted_at) as posted_in,
    count(distinct job_id) as jobs,
    sum(day_rate) as day_rates
from jobs
group by posted_in
