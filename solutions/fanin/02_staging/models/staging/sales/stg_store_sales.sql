with source as (

    select * from {{ source('store', 'store_sales') }}

)

select
    sale_id,
    product_id,
    quantity,
    sales_amount,
    sold_at,
    store_name
from source
