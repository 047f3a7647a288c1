with sales_2022 as (

    select * from {{ source('archive', 'sales_2022') }}

),

sales_2023 as (

    select * from {{ source('archive', 'sales_2023') }}

),

sales_2024 as (

    select * from {{ source('archive', 'sales_2024') }}

),

all_years as (

    select
        order_id,
        amount,
        2022 as book_year
    from sales_2022

    union all

    select
        order_id,
        amount,
        2023 as book_year
    from sales_2023

    union all

    select
        order_id,
        amount,
        2024 as book_year
    from sales_2024

),

ranked as (

    select
        *,
        row_number() over (
            partition by order_id
            order by amount is null asc, book_year desc
        ) as precedence
    from all_years

)

select
    order_id,
    amount
from ranked
where precedence = 1
