with source as (

    select * from {{ source('finance', 'store_takings') }}

)

select
    sold_on,
    product_id,
    takings
from source
