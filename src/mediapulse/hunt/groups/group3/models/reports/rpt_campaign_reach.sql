with placements as (

    select * from {{ ref('campaign_placements') }}

)

select
    campaign_id,
    count(*) as placements,
    sum(impressions) as impressions,
    sum(unrated_slots) as unrated_slots,
    round(100 * max(best_click_rate), 2) as best_click_percentage
from placements
group by campaign_id
