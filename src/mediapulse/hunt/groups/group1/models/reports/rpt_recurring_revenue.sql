with subscription_value as (

    select * from {{ ref('subscription_value') }}

)

select
    plan,
    count(*) as subscriptions,
    count(*) filter (where is_open) as open_subscriptions,
    sum(monthly_revenue) as monthly_revenue,
    count(*) filter (where is_evening_signup) as evening_signups
from subscription_value
group by plan
