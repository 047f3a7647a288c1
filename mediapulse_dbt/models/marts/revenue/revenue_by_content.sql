with campaigns as (

    select * from {{ ref('stg_ads__campaigns') }}

),

spend as (

    select * from {{ ref('stg_ads__spend') }}

),

impressions as (

    select * from {{ ref('stg_ads__impressions') }}

),

delivered as (

    select
        campaign_id,
        max(content_id) as content_id,
        sum(impressions_count) as impressions_count
    from impressions
    group by campaign_id

),

billed as (

    select
        campaign_id,
        max(spend_date) as revenue_date,
        sum(net_spend_dollars) as allocated_dollars
    from spend
    group by campaign_id

)

select
    billed.campaign_id,
    delivered.content_id,
    billed.revenue_date,
    delivered.impressions_count,
    billed.allocated_dollars,
    billed.allocated_dollars * case campaigns.campaign_type
        when 'display' then 0.15
        when 'video' then 0.2
    end as commission_dollars
from billed
inner join delivered on billed.campaign_id = delivered.campaign_id
inner join campaigns on billed.campaign_id = campaigns.campaign_id
