with source as (

    select * from {{ source('billing', 'subscribers') }}

)

select
    subscriber_id,
    {{ mask_email('email') }} as email,
    {{ mask_email('invoice_email') }} as invoice_email,
    country,
    plan,
    signed_up_on
from source
