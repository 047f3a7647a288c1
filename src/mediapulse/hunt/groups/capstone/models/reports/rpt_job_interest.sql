with daily as (

    select * from {{ ref('job_popularity') }}

)

select
    strftime(date_trunc('week', event_date), '%Y-%m-%d') as week_of,
    sum(views) as views
from daily
group by week_of
