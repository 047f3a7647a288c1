with daily as (

    select * from {{ ref('job_popularity') }}

)

select
    job_id,
    sum(views) as views,
    sum(applications) as applications
from daily
group by job_id
