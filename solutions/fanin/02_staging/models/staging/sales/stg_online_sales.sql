with source as (

    select * from {{ source('online', 'online_sales') }}

)

select
    sale_id,
    product_id,
    sales_amount,
    quantity,
    sold_at,
    coupon_code
from source
