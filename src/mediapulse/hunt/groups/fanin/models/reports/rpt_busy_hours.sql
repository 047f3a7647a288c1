with hourly as (

    select * from {{ ref('sales_by_hour') }}

)

select
    case
        when hour_of_day < 12 then 'morning'
        when hour_of_day < 18 then 'afternoon'
        else 'evening'
    end as part_of_day,
    sum(sales) filter (where channel = 'online') as online_sales,
    sum(sales) filter (where channel = 'store') as store_sales
from hourly
group by part_of_day
