with subscribers as (

    select * from {{ ref('dim_subscribers', v=1) }}

)

select
    plan,
    count(*) as subscribers
from subscribers
group by plan
