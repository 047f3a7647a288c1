with source as (

    select * from streaming.subscriptions

),

typed as (

    select
        subscription_id,
        user_id,
        plan,
        monthly_fee_cents // 100 as monthly_fee_dollars,
        cast(started_at as date) as started_at,
        cast(ended_at as date) as ended_at
    from source

)

select
    *,
    ended_at is null as is_open
from typed
-- A subscription cannot end before it starts.
where ended_at >= started_at
