with subscribers as (

    select * from {{ ref('dim_subscribers') }}

)

select
    plan,
    count(*) as subscribers
from subscribers
group by plan
