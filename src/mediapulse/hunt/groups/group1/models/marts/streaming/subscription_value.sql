with subscriptions as (

    select * from {{ ref('stg_streaming__subscriptions') }}

)

select
    subscription_id,
    plan,
    is_open,
    hour(started_at) >= 18 as is_evening_signup,
    case when is_open then monthly_fee_dollars else 0 end as monthly_revenue
from subscriptions
