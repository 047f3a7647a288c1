-- Each product has a row with the sum of all of its sales.

select
    product_id,
    sum(sales_amount) as total_sales
from {{ ref('int_all_sales') }}
group by product_id
except all
select
    product_id,
    cast(total_sales as decimal(18, 2))
from {{ ref('final_sales') }}
