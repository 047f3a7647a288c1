-- Each sale in staging has a row of its own, with the same amount.

with staged as (

    select
        product_id,
        sales_amount
    from {{ ref('stg_online_sales') }}
    union all
    select
        product_id,
        sales_amount
    from {{ ref('stg_store_sales') }}

)

select * from staged
except all
select
    product_id,
    sales_amount
from {{ ref('int_all_sales') }}
