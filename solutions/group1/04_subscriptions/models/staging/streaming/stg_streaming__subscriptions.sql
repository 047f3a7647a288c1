with source as (

    select * from {{ source('streaming', 'subscriptions') }}

),

typed as (

    select
        subscription_id,
        user_id,
        plan,
        cast(monthly_fee_cents / 100 as decimal(12, 2)) as monthly_fee_dollars,
        cast(started_at as timestamp) as started_at,
        nullif(cast(ended_at as timestamp), timestamp '9999-12-31') as ended_at
    from source

)

select
    *,
    ended_at is null as is_open
from typed
