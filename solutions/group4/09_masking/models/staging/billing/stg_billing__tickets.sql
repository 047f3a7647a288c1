with source as (

    select * from {{ source('billing', 'tickets') }}

)

select
    ticket_id,
    {{ mask_email('email') }} as email,
    topic,
    opened_at
from source
