with totals as (

    select * from {{ ref('final_sales') }}

)

select
    product_id,
    sum(total_sales) as sales,
    count(*) as entries
from totals
group by product_id
