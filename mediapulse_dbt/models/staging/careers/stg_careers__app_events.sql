with source as (

    select * from {{ source('careers', 'app_events') }}

)

select
    event_id,
    job_id,
    event_type,
    user_id,
    occurred_at,
    loaded_at
from source
