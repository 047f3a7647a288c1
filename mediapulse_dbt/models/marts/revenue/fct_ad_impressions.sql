with impressions as (

    select * from {{ ref('stg_ads__impressions') }}

)

select
    impression_id,
    campaign_id,
    content_id,
    impression_date,
    impressions_count,
    clicks,
    loaded_at,
    click_through_rate
from impressions
