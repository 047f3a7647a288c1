with terms as (

    select * from {{ ref('campaign_terms') }}

)

select
    advertiser,
    sum(budget_revisions) as budget_revisions,
    count(*) filter (where is_in_force) as campaigns_with_terms
from terms
group by advertiser
