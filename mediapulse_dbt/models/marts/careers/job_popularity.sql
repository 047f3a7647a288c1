{{ config(materialized='incremental', unique_key=['job_id', 'event_date']) }}

with events as (

    select * from {{ ref('stg_careers__app_events') }}
    {% if is_incremental() %}
        where loaded_at > (select max(built.last_loaded_at) from {{ this }} as built)
    {% endif %}

)

select
    job_id,
    cast(occurred_at as date) as event_date,
    count(*) filter (where event_type = 'view') as views,
    count(*) filter (where event_type = 'apply') as applications,
    count(distinct user_id) as visitors,
    max(loaded_at) as last_loaded_at
from events
group by job_id, event_date
