-- Each campaign's day is shared out in full, and nothing else is.
with allocated as (

    select
        campaign_id,
        revenue_date,
        sum(allocated_dollars) as allocated_dollars
    from {{ ref('revenue_by_content') }}
    group by campaign_id, revenue_date

)

select
    coalesce(spend.campaign_id, allocated.campaign_id) as campaign_id,
    coalesce(spend.spend_date, allocated.revenue_date) as revenue_date,
    spend.net_spend_dollars,
    allocated.allocated_dollars
from {{ ref('stg_ads__spend') }} as spend
full join allocated on spend.campaign_id = allocated.campaign_id and spend.spend_date = allocated.revenue_date
where spend.net_spend_dollars is distinct from allocated.allocated_dollars
