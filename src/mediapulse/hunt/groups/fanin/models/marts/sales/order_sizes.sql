with orders as (

    select * from {{ ref('orders_unified') }}

)

select
    order_id,
    amount,
    case
        when amount is null then 'unknown'
        when amount = 0 then 'cancelled'
        when amount < 100 then 'small'
        else 'large'
    end as order_size
from orders
