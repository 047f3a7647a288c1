{{ config(materialized='incremental', unique_key='impression_id') }}

with impressions as (

    select * from {{ ref('stg_ads__impressions') }}
    {% if is_incremental() %}
        where loaded_at > (select coalesce(max(existing.loaded_at), '1900-01-01') from {{ this }} as existing)
    {% endif %}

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
