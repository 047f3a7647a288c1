{{
    config(
        materialized='incremental',
        incremental_strategy='microbatch',
        event_time='impression_date',
        batch_size='day',
        begin='2026-01-16',
        enabled=var('backfill', false)
    )
}}

with impressions as (

    select * from {{ ref('stg_ads__impressions') }}

)

select
    campaign_id,
    impression_date,
    sum(impressions_count) as impressions_count,
    sum(clicks) as clicks
from impressions
group by campaign_id, impression_date
