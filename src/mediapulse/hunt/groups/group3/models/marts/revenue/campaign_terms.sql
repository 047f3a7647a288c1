with versions as (

    select * from {{ ref('snap_campaign_budgets') }}

)

select
    campaign_id,
    min(advertiser) as advertiser,
    count(*) - 1 as budget_revisions,
    bool_or(dbt_valid_to is null) as is_in_force
from versions
group by campaign_id
