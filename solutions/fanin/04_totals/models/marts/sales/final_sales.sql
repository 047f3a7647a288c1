with sales as (

    select * from {{ ref('int_all_sales') }}

)

select
    product_id,
    sum(sales_amount) as total_sales
from sales
group by product_id
