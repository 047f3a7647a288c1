with source as (

    select * from {{ source('ads', 'campaigns') }}

)

select
    campaign_id,
    campaign_name,
    advertiser,
    replace(lower(trim(campaign_type)), ' ', '_') as campaign_type,
    cast(budget_cents / 100 as decimal(18, 2)) as budget_dollars,
    start_date,
    end_date,
    exported_at
from source
