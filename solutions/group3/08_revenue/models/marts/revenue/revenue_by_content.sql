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
    group by campaign_id, content_id, impression_date

),

shares as (

    select
        *,
        impressions_count / nullif(sum(impressions_count) over (partition by campaign_id, impression_date), 0) as share
    from delivered

),

allocated as (

    select
        spend.campaign_id,
        shares.content_id,
        spend.spend_date as revenue_date,
        shares.impressions_count,
        spend.net_spend_dollars * shares.share as allocated_dollars
    from spend
    inner join shares on spend.campaign_id = shares.campaign_id and spend.spend_date = shares.impression_date

)

select
    allocated.campaign_id,
    allocated.content_id,
    allocated.revenue_date,
    allocated.impressions_count,
    allocated.allocated_dollars,
    allocated.allocated_dollars * coalesce(rates.commission_rate, 0.10) as commission_dollars
from allocated
inner join campaigns on allocated.campaign_id = campaigns.campaign_id
left join rates on campaigns.campaign_type = rates.campaign_type
