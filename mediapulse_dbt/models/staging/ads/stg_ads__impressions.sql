with source as (

    select distinct * from {{ source('ads', 'impressions') }}

)

select
    impression_id,
    campaign_id,
    content_id,
    impression_date,
    impressions_count,
    clicks,
    loaded_at,
    clicks / impressions_count as click_through_rate
from source
