with source as (

    select * from {{ source('ads', 'campaigns') }}

)

select
    campaign_id,
    campaign_name,
    advertiser,
    regexp_replace(lower(campaign_type), ' ', '_') as campaign_type,
    budget_cents // 100 as budget_dollars,
    start_date,
    end_date,
    exported_at
from source
