-- A version ends only when another begins, with a different budget.

select earlier.campaign_id
from {{ ref('snap_campaign_budgets') }} as earlier
left join {{ ref('snap_campaign_budgets') }} as later
    on earlier.campaign_id = later.campaign_id and earlier.dbt_valid_to = later.dbt_valid_from
where
    earlier.dbt_valid_to is not null
    and (later.campaign_id is null or earlier.budget_dollars is not distinct from later.budget_dollars)
