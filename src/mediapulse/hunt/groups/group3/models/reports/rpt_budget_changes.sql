with versions as (

    select * from {{ ref('snap_campaign_budgets') }}

)

select
    advertiser,
    count(*) as budgets_agreed,
    sum(budget_dollars) filter (where dbt_valid_to is null) as current_budget,
    count(*) filter (where dbt_valid_to is null and budget_dollars is null) as uncapped_campaigns
from versions
group by advertiser
