with source as (

    select * from {{ source('billing', 'tickets') }}

)

select
    ticket_id,
    email,
    topic,
    opened_at
from source
