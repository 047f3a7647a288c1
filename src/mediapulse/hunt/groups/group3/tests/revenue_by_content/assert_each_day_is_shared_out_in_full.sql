-- Each campaign's day adds up to its net spend exactly, and has a count of impressions, even if that is 0.

select
    spend.campaign_id,
    spend.spend_date
from {{ ref('stg_ads__spend') }} as spend
left join {{ ref('revenue_by_content') }} as revenue
    on spend.campaign_id = revenue.campaign_id and spend.spend_date = revenue.revenue_date
group by spend.campaign_id, spend.spend_date, spend.net_spend_dollars
having sum(revenue.allocated_dollars) is distinct from spend.net_spend_dollars or sum(revenue.impressions_count) is null
