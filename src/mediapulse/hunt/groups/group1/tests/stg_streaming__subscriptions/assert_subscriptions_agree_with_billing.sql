-- Every subscription is in staging, with billing's fee and start, and none ends in the year 9999.

select sent.subscription_id
from {{ source('streaming', 'subscriptions') }} as sent
left join {{ ref('stg_streaming__subscriptions') }} as staged on sent.subscription_id = staged.subscription_id
where
    staged.monthly_fee_dollars * 100 is distinct from sent.monthly_fee_cents
    or staged.started_at is distinct from cast(sent.started_at as timestamp)
    or year(staged.ended_at) = 9999
