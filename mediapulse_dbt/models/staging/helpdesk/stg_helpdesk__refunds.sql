with source as (

    select * from {{ source('helpdesk', 'refunds') }}

)

select
    refund_id,
    subscription_id,
    requested_at,
    round(charged_cents / 100, 2) as charged_dollars,
    round(charged_cents - used_cents / 100, 2) as refund_dollars
from source
