with online_sales as (

    select * from {{ ref('stg_online_sales') }}

),

store_sales as (

    select * from {{ ref('stg_store_sales') }}

)

select
    product_id,
    sales_amount,
    'online' as source
from online_sales

union all

select
    product_id,
    sales_amount,
    'store' as source
from store_sales
