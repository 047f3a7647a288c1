with source as (

    select * from {{ source('ads', 'spend') }}

),

numbered as (

    select
        *,
        row_number() over (partition by campaign_id, spend_cents order by loaded_at desc) as recency
    from source

)

select
    campaign_id,
    spend_date,
    cast(spend_cents / 100 as decimal(18, 2)) as spend_dollars,
    cast(platform_fee_cents / 100 as decimal(18, 2)) as fee_dollars,
    cast((spend_cents + platform_fee_cents) / 100 as decimal(18, 2)) as net_spend_dollars
from numbered
where recency = 1
