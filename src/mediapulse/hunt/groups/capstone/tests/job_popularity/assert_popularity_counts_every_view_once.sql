-- The table has as many views as there are view events.

select sum(views) as views
from {{ ref('job_popularity') }}
having sum(views) != (
    select count(*) from {{ ref('stg_careers__app_events') }}
    where event_type = 'view'
)
