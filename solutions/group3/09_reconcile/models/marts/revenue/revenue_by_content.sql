with campaigns as (

    select * from {{ ref('stg_ads__campaigns') }}

),

spend as (

    select * from {{ ref('stg_ads__spend') }}

),

impressions as (

    select * from {{ ref('stg_ads__impressions') }}

),

rates as (

    select * from {{ ref('commission_lookup') }}

),

delivered as (

    select
        campaign_id,
        content_id,
        impression_date,
        sum(impressions_count) as impressions_count
    from impressions
    where impressions_count > 0
    group by campaign_id, content_id, impression_date

),

-- A day without impressions keeps one row, which has all of the weight.
weighted as (

    select
        spend.campaign_id,
        delivered.content_id,
        spend.spend_date as revenue_date,
        coalesce(delivered.impressions_count, 0) as impressions_count,
        coalesce(delivered.impressions_count, 1) as weight,
        cast(spend.net_spend_dollars * 100 as bigint) as net_cents
    from spend
    left join delivered on spend.campaign_id = delivered.campaign_id and spend.spend_date = delivered.impression_date

),

rounded_down as (

    select
        *,
        net_cents * weight // sum(weight) over campaign_day as cents,
        net_cents * weight % sum(weight) over campaign_day as remainder
    from weighted
    window campaign_day as (partition by campaign_id, revenue_date)

),

queued as (

    select
        *,
        net_cents - sum(cents) over (partition by campaign_id, revenue_date) as leftover_cents,
        row_number() over (partition by campaign_id, revenue_date order by remainder desc, content_id asc) as place
    from rounded_down

),

allocated as (

    select
        *,
        cast((cents + if(place <= leftover_cents, 1, 0)) / 100 as decimal(18, 2)) as allocated_dollars
    from queued

)

select
    allocated.campaign_id,
    allocated.content_id,
    allocated.revenue_date,
    allocated.impressions_count,
    allocated.allocated_dollars,
    cast(allocated.allocated_dollars * coalesce(rates.commission_rate, 0.10) as decimal(18, 2)) as commission_dollars
from allocated
inner join campaigns on allocated.campaign_id = campaigns.campaign_id
left join rates on campaigns.campaign_type = rates.campaign_type
