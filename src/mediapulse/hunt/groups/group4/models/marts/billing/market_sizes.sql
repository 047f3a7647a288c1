with countries as (

    select * from {{ ref('billings_by_country') }}

)

select
    country,
    subscribers,
    case when billed >= avg(billed) over () then 'larger' else 'smaller' end as market_size
from countries
