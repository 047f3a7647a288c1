-- Each id has the row that was loaded last, and its click rate is a fraction, or NULL without impressions.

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
where staged.loaded_at is distinct from latest.loaded_at or staged.click_through_rate not between 0 and 1
