with slots as (

    select * from {{ ref('fct_ad_impressions') }}

)

select
    campaign_id,
    content_id,
    sum(impressions_count) as impressions,
    count(*) filter (where click_through_rate is null) as unrated_slots,
    max(click_through_rate) as best_click_rate
from slots
group by campaign_id, content_id
