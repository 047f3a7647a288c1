with countries as (

    select * from {{ ref('billings_by_country') }}

)

select
    country,
    sum(subscribers) as paying_subscribers
from countries
group by country
