with source as (

    select * from {{ source('ads', 'impressions') }}

),

numbered as (

    select
        *,
        row_number() over (partition by impression_id order by loaded_at desc) as recency
    from source

)

select
    impression_id,
    campaign_id,
    content_id,
    impression_date,
    impressions_count,
    clicks,
    loaded_at,
    clicks / nullif(impressions_count, 0) as click_through_rate
from numbered
where recency = 1
