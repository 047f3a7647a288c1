with source as (

    select * from {{ source('helpdesk', 'refunds') }}

)

select
    refund_id,
    subscription_id,
    requested_at,
    {{ cents_to_dollars('charged_cents') }} as charged_dollars,
    {{ cents_to_dollars('charged_cents - used_cents') }} as refund_dollars
from source
