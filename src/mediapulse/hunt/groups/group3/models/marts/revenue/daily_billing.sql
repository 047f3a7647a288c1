with allocated as (

    select * from {{ ref('revenue_by_content') }}

)

select
    revenue_date,
    count(distinct campaign_id) as campaigns,
    sum(allocated_dollars) as billed
from allocated
group by revenue_date
