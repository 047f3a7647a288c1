with source as (

    select * from {{ source('billing', 'subscribers') }}

)

select
    subscriber_id,
    email,
    invoice_email,
    country,
    plan,
    signed_up_on
from source
