with allocated as (

    select * from {{ ref('revenue_by_content') }}

)

select
    campaign_id,
    sum(allocated_dollars) as revenue,
    sum(commission_dollars) as commission,
    count(*) filter (where impressions_count = 0) as idle_days
from allocated
group by campaign_id
