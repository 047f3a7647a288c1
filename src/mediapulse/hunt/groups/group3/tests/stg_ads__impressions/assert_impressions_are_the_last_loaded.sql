-- Each id has the row that was loaded last, and its click rate is clicks per impression, or NULL without impressions.

with latest as (

    select
        impression_id,
        max(loaded_at) as loaded_at
    from {{ source('ads', 'impressions') }}
    group by impression_id

)

select latest.impression_id
from latest
left join {{ ref('stg_ads__impressions') }} as staged on latest.impression_id = staged.impression_id
where
    staged.loaded_at is distinct from latest.loaded_at
    or (staged.impressions_count = 0 and staged.click_through_rate is not null)
    or abs(staged.click_through_rate - staged.clicks / nullif(staged.impressions_count, 0)) > 0.0001
