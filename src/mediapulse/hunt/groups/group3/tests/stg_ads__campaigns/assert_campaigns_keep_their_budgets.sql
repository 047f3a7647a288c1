-- Every campaign of the source is in staging, with its budget to the cent, or with NULL if it has no cap.

select sent.campaign_id
from {{ source('ads', 'campaigns') }} as sent
left join {{ ref('stg_ads__campaigns') }} as staged on sent.campaign_id = staged.campaign_id
where staged.campaign_id is null or staged.budget_dollars * 100 is distinct from sent.budget_cents
